#!/bin/sh
# Trains the default model: sh recipes/default/train.sh DATA [FIRST_STAGE [MODEL]]
# DATA holds samsum/{train,validation,test}.jsonl and dialogsum/{train,validation}.jsonl. A rerun resumes.
# To go on from the shipped adapter, add a stage's preset and give its number and src/finds_hf/hub/default.
set -eu
data=$1 stage=${2:-1} model=${3:-}
while [ -f "recipes/default/stage-$stage.toml" ]; do
    case $stage in
        1) written= ;;
        2 | 3) written=outcomes ;;
        4) written="outcomes hard-cases minutes" ;;
        5) written="outcomes hard-cases minutes contrasts-1" ;;
        *) written="outcomes hard-cases minutes contrasts-1 contrasts-2" ;;
    esac
    written=$(for name in $written; do echo "recipes/data/$name.jsonl"; done)
    # shellcheck disable=SC2086
    finds train --preset "recipes/default/stage-$stage.toml" ${model:+--model "$model"} --output "runs/stage-$stage" \
        --data "$data/samsum/train.jsonl" "$data/dialogsum/train.jsonl" $written \
        --exclude "$data/samsum/validation.jsonl" "$data/samsum/test.jsonl" "$data/dialogsum/validation.jsonl"
    model=runs/stage-$stage stage=$((stage + 1))
done
