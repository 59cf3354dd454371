"""English words for people, and the words that look like their names. All are in lower case."""

from .word_lists import FIRST_NAMES, STAND_IN_NAMES, words

WOMEN = frozenset(
    words("""
    aaliyah abby abigail ada adele agata agatha agnes aisha alexa alexandra alice alicia alina alison allison alyssa
    amanda amara amber amelia amina amy ana ananya anastasia andrea angela angelica angie anika anita ann anna anne
    annette annie anya april astrid audrey ava aya barbara beatrice becky bella beryl beth bethany betty bianca bonnie
    brenda bridget brittany camilla camille cara carina carla carly carmen carol caroline carolyn carrie catherine
    cathy cecilia celia charlene charlotte cheryl chiara chloe christina christine cindy claire clara claudia connie
    cynthia daisy daniela danielle daria dawn debbie deborah deepa delphine denise diana diane donna dora doris
    dorothy edith elaine eleanor elena elisa elise eliza elizabeth ella ellen ellie elsa emilia emilie emily emma
    erica erika erin esther eunice eva eve evelyn faith fanny farah fatima fiona florence frances francesca freya
    gabriela gabrielle gail gemma georgia gillian gina giulia gloria grace greta gwen hailey hanna hannah harriet
    hazel heather heidi helen helena helga holly hope ida ilona imani ines ingrid irene iris isabel isabella isabelle
    ivy jackie jacqueline jade jana jane janet janice janine jasmine jeanette jen jenna jennifer jenny jess jessica
    jill joan joanna joanne josephine josie joy joyce judith judy julia juliana julie juliet june karen karina
    katarina kate katherine kathleen kathy katie katrina katy kayla kaylee keisha kelsey kimberly kirsten kristen
    kristina laila lara laura lauren layla leah leila lena lilly lily linda lisa liz lizzie lola lorraine louisa
    louise lucia lucy lydia lynn mabel madison magda magdalena maggie maisie mandy mara marcia margaret margot maria
    mariana marianne marie marilyn marina marissa marjorie marta martha mary matilda maureen maya meg megan mei
    melanie melinda melissa meredith mia michelle mila millie miranda miriam molly mona monica nadia nadine nancy
    naomi natalia natalie natalya natasha neha nell nicole nikki nina noor nora olga olivia paige pam pamela patricia
    patty paula pauline peggy penny phoebe polly pooja priscilla priya rachel rebecca regina renee rita roberta rosa
    rose rosemary rosie roxanne ruby ruth sabrina sadie sally samantha sandra sara sarah scarlett selena serena sharon
    sheila shirley sienna simone sinead siobhan sofia sonia sophia sophie stacy stella stephanie sue susan susie
    suzanne svetlana sylvia tamara tanya tara tatiana teresa tess tessa theresa tiffany tina tracey trish ursula
    valerie vanessa vera veronica vicki vicky victoria violet vivian wanda wendy yasmin yvonne zara zoe
    """)
)
MEN = frozenset(
    words("""
    aaron abdul abe adam adrian ahmed aidan aiden alan albert alberto alec alejandro alexander alfie alfred ali amir
    amit andre andreas andrew andy angus anthony anton antonio archie arjun arnold arthur axel barney barry bart ben
    benjamin bernard bert bill billy blaine bob bobby boris brad bradley brandon brendan brent brett brian bruce bruno
    bryan caleb callum carl carlos chad charles chester christopher chuck clark cliff clive cody colin connor conor
    conrad craig curtis cyril damian damien dan daniel danny darius darren dave david dean declan dennis derek derrick
    diego dmitri dominic donald doug douglas duncan dwight dylan ed eddie edgar edmund eduardo edward edwin eli elijah
    elliot emil enrique eric ernest ethan eugene evan ezra fabian felix fernando finn francisco frank franklin fred
    freddie frederick gabriel gareth gary gavin gene geoff george gerald gilbert giovanni glenn gordon graham greg
    gregory gus hamish hank hans harold harry harvey hassan hector henry hiroshi horace howard hugh hugo ian ibrahim
    igor imran isaac ivan jack jackson jacob jake jamal james jared jason jasper javier jay jeff jeffrey jeremy jerome
    jerry jim jimmy joe joel joey john johnny jon jonas jonathan jorge jose joseph josh joshua juan julian julius
    justin kareem karl keith ken kenji kenneth kenny kevin kieran kofi kurt kwame kyle larry lars lawrence leo leon
    leonard levi lewis liam lionel lloyd lorenzo louis luca lucas luis luke malcolm manuel marc marco marcus marek
    mario mark martin marty marvin mason matt matteo matthew maurice max mehmet michael miguel mike miles milo mitch
    mohammad mohammed muhammad mustafa nate nathan nathaniel neil nicholas nick nigel nikhil noah norman oliver ollie
    omar oscar otto owen pablo patrick paul pavel pedro percy pete peter phil philip pierre piotr rafael rahul raj
    rajesh ralph randy ravi ray raymond reggie ricardo rich richard rick ricky rob robert roberto rodney roger rohan
    roland ron ronald ronnie ross roy rupert russell ryan samuel sanjay scott sean sebastian sergei sergio seth shane
    shawn simon stan stanley stefan stephen steve steven stuart sven tariq ted theo thomas tim timothy tobias toby
    todd tom tomas tomasz tommy tony travis trevor tristan troy tyler victor vikram vince vincent vladimir walter
    warren wayne wesley will william xavier yusuf zach zachary zack
    """)
)
UNISEX = frozenset(words("ashley chris jean jo kim lee pat sam wei")) | {name.lower() for name in STAND_IN_NAMES}
GIVEN_NAMES = FIRST_NAMES | WOMEN | MEN | UNISEX

# The forms of one name. Those that only shorten it, as Dan does Daniel, need no entry.
NICKNAMES = tuple(
    frozenset(forms.split("/"))
    for forms in words("""
    andrew/andy/drew anthony/tony catherine/katherine/kate/katie/kathy/cathy charles/charlie/chuck david/dave
    deborah/debbie edward/ed/eddie/ted elizabeth/liz/lizzie/beth/betty james/jim/jimmy/jamie jacob/jake jennifer/jenny
    john/jack/johnny joseph/joe/joey margaret/maggie/meg/peggy michael/mike nicholas/nick rebecca/becky
    richard/rick/ricky/dick robert/bob/bobby/rob stephen/steven/steve susan/sue/susie thomas/tom/tommy victoria/vicky
    william/bill/billy/will
    """)
)

FEMALE_TITLES = frozenset(words("mrs ms miss madam lady"))
MALE_TITLES = frozenset(words("mr mister sir lord"))
TITLES = FEMALE_TITLES | MALE_TITLES | frozenset(words("dr doctor prof professor mx hon rev"))

FEMALE_NOUNS = frozenset(
    words("""
    actress aunt auntie bride daughter fiancee fiancée gf girl girlfriend granddaughter grandma grandmother granny lady
    mom mommy mother mum mummy niece queen sis sister waitress wife woman
    """)
)
MALE_NOUNS = frozenset(
    words("""
    bf boy boyfriend brother dad daddy father fiance fiancé gentleman grandad grandfather grandpa grandson groom guy
    hubby husband king man nephew son uncle waiter
    """)
)
# Who may be a he or a she.
PERSON_NOUNS = frozenset(
    words("""
    actor baby boss cat child classmate coach colleague cousin coworker dentist director dog driver ex flatmate friend
    hairdresser kid kitten landlord lawyer lecturer mechanic neighbor neighbour owner partner person pet plumber
    president puppy roommate singer supervisor vet
    """)
)
# A label that holds one of these says what its speaker does, not who they are.
ROLES = frozenset(
    words("""
    admin advisor agent ai analyst anonymous assistant attendee audience bot buyer caller candidate chair clerk client
    customer designer doctor employee engineer facilitator grad guest host human instructor interface interviewee
    interviewer lead manager marketing me member moderator narrator nurse officer operator participant patient person
    phd postdoc presenter professor receptionist rep reporter representative respondent room sales seller service
    speaker student support teacher team therapist tutor unidentified unknown user visitor voice
    """)
)

MONTHS = words("january february march april may june july august september october november december")
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
CALENDAR = frozenset((*MONTHS, *WEEKDAYS))
# Surnames that are more often ordinary words.
WORD_SURNAMES = frozenset(
    words("""
    bank banks bell best black brown cook day field french gold gray green grey hall hill house king lane long love
    page park price rice short small snow stone street strong west white winter wood young
    """)
)
# What people call each other in place of a name.
PET_NAMES = frozenset(
    words("""
    babe babes beautiful boys bro bud buddy christ darling dear doc dude folks friends gentlemen girls god goodness
    gorgeous guys handsome hon honey hun jesus ladies lads love luv ma mama mate pal papa people sunshine sweetheart
    sweetie sweety world
    """)
)


def gender_of(word: str) -> str | None:
    """The pronoun, "he" or "she", that a first name, title or noun implies."""
    word = word.lower()
    if word in MEN or word in MALE_NOUNS or word in MALE_TITLES:
        return "he"
    return "she" if word in WOMEN or word in FEMALE_NOUNS or word in FEMALE_TITLES else None
