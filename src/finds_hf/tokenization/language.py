"""Whether a transcript is plainly not in English. In doubt, it is English."""

import re
from collections.abc import Sequence
from typing import Any

from .turns import Turn
from .word_lists import STOP_WORDS, words

_SAMPLE_TURNS, _SAMPLE_CHARACTERS = 200, 40_000
_WORD = re.compile(r"https?://\S+|[@<#]\S+|([^\W\d_]+)")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-z\u00aa-\u02ff\u1e00-\u1eff\uff21-\uff5a\U0001d400-\U0001d7ff]")
_LATIN = re.compile(r"[A-Za-z]")

# Frequent words that English chats do not use.
_FOREIGN = frozenset(
    word
    for language in {
        "German": """ich du nicht und ist das der ein eine einen wir ihr sie mit auf für aber auch noch schon nein ja
            danke bitte heute morgen kann kannst habe hast haben wie wann wo dann gut sehr mir dir mich dich zum zu""",
        "French": """je tu il elle nous vous est pas les des une et que qui avec dans mais oui merci bonjour salut ça
            ce suis très demain soir aussi moi toi peux veux quoi à être au sur quelle""",
        "Spanish": """el los las una es está estás estoy qué pero para por sí gracias hola mañana hoy muy bien cómo
            cuando dónde tengo tienes puedo puedes vamos nos del también bueno esta noche se te""",
        "Portuguese": """não você eu uma obrigado obrigada amanhã hoje muito tudo bem vou tá isso mas também às é
            olá pode tenho""",
        "Italian": """che di sono sei perché grazie domani oggi questo anche cosa molto bene della gli è più ci
            stasera posso alle va allora""",
        "Dutch": """ik je het een niet jij wij maar ook voor naar dat zijn heb bedankt goed vandaag nee hoe kom
            jullie uur""",
        "Nordic": """jag jeg det och og inte ikke är att vi på som med til tack takk tak hej hvad hva vad kan skal
            ska har kommer""",
        "Polish, Czech, Croatian": """nie się jest że czy jak ale tak jutro dzisiaj dzięki będzie mogę cześć już
            jestem dobrze jsem jsi není ano zítra děkuji taky sutra hvala kako što nije""",
        "Turkish": "bir ve bu için değil evet hayır yarın bugün çok tamam merhaba nasılsın sen yok ama saat",
        "Finnish, Hungarian": "ei että minä sinä kiitos huomenna mutta mitä olen kyllä hogy nem egy az igen holnap",
        "Romanian": "și este sunt pentru mâine mulțumesc să cu în",
        "Indonesian": "saya aku kamu tidak yang ini itu besok bisa sudah akan dengan apa terima kasih",
        "Vietnamese": "tôi bạn không là của và có được ngày đi nhé",
        "Tagalog, Swahili": "ako ikaw ang mga hindi salamat bukas naman mimi wewe kesho asante sana habari kwa",
        "Hindi, romanized": "hai hain nahi nahin kya mein tum aap kal aaj haan mujhe kaise raha rahe theek yaar",
    }.values()
    for word in words(language)
)
# Stop words that other languages have too, or borrow, say nothing.
_ENGLISH = STOP_WORDS - set(
    words("""
    a ah also am an as at be by come do don for had haha he her hey hi hmm i im in is just lol me men mine most my no
    of oh ok okay on once over per re so sorry to till us ve via want was we will wow
    """)
)


def is_foreign(turns: Sequence[Turn], tokenizer: Any) -> bool:
    sample = turns[:: len(turns) // _SAMPLE_TURNS + 1]
    share = _SAMPLE_CHARACTERS // len(sample)
    written = [word for word in _WORD.findall(" ".join(turn.text[:share] for turn in sample)) if word]
    text = " ".join(written)
    lowered = text.lower().split()
    english = sum(map(_ENGLISH.__contains__, lowered))
    if not text.isascii():
        other = _OTHER_SCRIPT.findall(text)
        if len(set(other)) > 3 and len(other) > len(_LATIN.findall(text)) and english < len(lowered) / 5:
            return True
    foreign = [word for word in lowered if word in _FOREIGN]
    if len(set(foreign)) > 2 and len(foreign) > 2 * english:
        return True
    return english < len(lowered) / 25 and _is_unknown_to(tokenizer, {word for word in written if word.islower()})


def _is_unknown_to(tokenizer: Any, vocabulary: set[str]) -> bool:
    """For unlisted languages: BART has one token for most English words, and needs several for any other."""
    if len(vocabulary) < 15 or len(vocabulary & tokenizer.lexicon.words.keys()) > len(vocabulary) / 4:
        return False
    return bool(tokenizer.count_tokens([Turn("", " ".join(vocabulary))])[0] > 2 * len(vocabulary))
