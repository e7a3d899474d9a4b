"""The Czech phone set.

The rules are regular expressions over `codes`: strings with one character, a code, per phone.
"""

from lexicon.ipa import Phones

# The code, PACal name, IPA symbol and respelling of each phone.
PHONE_CHART = """
    a a a a,  á aa aː á,  e e ɛ e,  é ee ɛː é,  i i ɪ i,  í ii iː í,  o o o o,  ó oo oː ó,
    u u ʊ u,  ú uu uː ú,  A aw aʊ̯ au,  E ew eʊ̯ eu,  O ow oʊ̯ ou,
    p p p p,  b b b b,  t t t t,  d d d d,  ť tj c ť,  ď dj ɟ ď,  k k k k,  g g ɡ g,
    f f f f,  v v v v,  s s s s,  z z z z,  š sh ʃ š,  ž zh ʒ ž,
    c c t͡s c,  Z dz d͡z dz,  č ch t͡ʃ č,  Ž dzh d͡ʒ dž,  X x x ch,  h h ɦ h,
    m m m m,  M mg ɱ m',  n n n n,  N ng ŋ n',  ň nj ɲ ň,
    l l l l,  r r r r,  j j j j,  Ř rsh r̝̊ ř',  ř rzh r̝ ř
"""
PHONE_TABLE = [row.split() for row in PHONE_CHART.split(",")]
CODE_TO_IPA = {code: ipa for code, _, ipa, _ in PHONE_TABLE}
IPA_TO_CODE = {ipa: code for code, ipa in CODE_TO_IPA.items()}
IPA_TO_PACAL = {ipa: pacal for _, pacal, ipa, _ in PHONE_TABLE}

VOWELS = "aáeéiíoóuúAEO"
# The obstruents, in corresponding order.
VOICED = "bdďgvzžZŽhř"
VOICELESS = "ptťkfsšcčXŘ"


def decode_phones(codes: str) -> Phones:
    return tuple([CODE_TO_IPA[code] for code in codes])


def encode_phones(phones: Phones) -> str:
    return "".join([IPA_TO_CODE[phone] for phone in phones])
