#!/bin/sh
# Trains every weight of BART-large with ConceptNet's topics, and publishes it privately. A rerun resumes.
#
#     sh recipes/bart-large/train.sh SAMSUM org/finds-bart-large [options of finds train]
#
# SAMSUM holds {train,validation,test}.jsonl. Set CONCEPTNET to a local dump to save streaming the official one.
set -eu
data=${1:?Give the folder that holds SAMSum.} repo=${2:?Give the repository to publish to.}
shift 2
lexicon=runs/conceptnet.json
[ -f "$lexicon" ] || finds lexicon --conceptnet "${CONCEPTNET:-}" --output "$lexicon"
finds train --preset "$(dirname "$0")/preset.toml" --lexicon "$lexicon" --output runs/bart-large --push-to-hub "$repo" \
    --data "$data/train.jsonl" --eval-data "$data/validation.jsonl" --exclude "$data/test.jsonl" "$@"
