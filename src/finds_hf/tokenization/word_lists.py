"""English word lists. A tokenizer saves the stand-in names it was trained with; a lexicon leaves the stop words out."""


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


STOP_WORDS = frozenset(
    words("""
    a about above actually after again against ago ah all almost along already alright also although always am an and
    another any anybody anyone anything anyway are aren around as at away back be because been before being below
    between both btw but by bye came can cannot come comes coming could couldn did didn do does doesn doing don done
    dont down during each either else enough even ever every everybody everyone everything few fine for from further
    get gets getting go goes going gone gonna good got gotta great had hadn haha has hasn have haven having he hello
    her here hers herself hey hi him himself his hmm how however i if im in indeed instead into is isn it its itself
    just kind kinda know least less let lets like ll lol lot lots made make makes many may maybe me might mine more
    most much must my myself neither never no nobody none nope nor not nothing now of off often oh ok okay omg on once
    one only onto or other others our ours ourselves out over own per perhaps please pretty probably quite rather re
    really right said same say says see shall she should shouldn since so some somebody someone something sometimes
    soon sorry still such sure than thank thanks that thats the their theirs them themselves then there these they
    thing things think this those though through till to too under unless until up upon us ve very via wanna want
    wants was wasn way we well went were weren what whatever when where whether which while who whom whose why will
    with within without won would wouldn wow yeah yep yes yet you your yours yourself yup
    """)
)

# Names that suggest no gender, most of them one token for BART.
STAND_IN_NAMES = words("""
    Alex Jordan Taylor Morgan Casey Jamie Robin Riley Avery Quinn Blake Cameron Dana Jesse Leslie Terry Tracy Charlie
    Frankie Logan Parker Reese Rowan Sasha Shannon Sidney Ellis Emerson Harper Hayden Kendall Lindsay Peyton Spencer
    Carey Corey Bailey Rory Kerry Sawyer Addison Ashton Dale Noel Marion Sandy Shelby Kelly
    """)

# First names that are ordinary words too: capitalised, they are names; in a summary, they may be either.
WORD_NAMES = frozenset(
    words("""
    april art august autumn bill bob buck carol chase chuck cliff daisy dawn drew faith frank gene grace grant guy
    harry hazel holly hope iris ivy jack jade joy june lily mark max may mike miles nick pat penny ray rich rob rose
    ruby sue summer victor violet will
    """)
)

# Capitalised at the start of a sentence, these are people, whatever a knowledge graph says of them.
FIRST_NAMES = WORD_NAMES | frozenset(
    words("""
    adam alan alice amanda amy andrew andy ann anna anne anthony barbara ben betty brian carl caroline charles chris
    claire dan daniel dave david diana ed edward elizabeth ella emily emma eric eva eve fred george greg hannah helen
    henry ian jacob jake james jane jason jean jeff jennifer jenny jerry jessica jim jimmy joe john joseph josh julia
    julie karen kate ken kevin kim larry laura leo linda lisa louis lucy luke maggie maria martha martin mary matt
    matthew megan mia michael molly monica nancy natalie nina noah oliver olivia oscar patrick paul pete peter rachel
    rebecca richard rick robert roger ron ryan sally sam sara sarah scott simon sophie steve susan ted thomas tim tina
    tom tommy tony victoria william zoe
    """)
    + tuple(name.lower() for name in STAND_IN_NAMES)
)
