"""What formats 1 and 2 put in a workbook. They are released, so none of this can change."""

import re
import zlib

from ...xlsx.sheet import Sheet

_NAMES = """first_row last_row picked_up as_values settings_ok needed out_of_order only_above faulty
    unfilled stale warning chosen_show chosen_date chosen_row chosen_id chosen_rows totals_now
    totals_then shows show headline open_lines xlc_open xlc_formulas_board xlc_formulas_workings"""
_NAMES_OF_2 = """scores_from backtested shared_closings learned_rows counts_changed audit_alpha
    judged_from judged_days dates_judged stretches_say independent stretch_misses stretch_leans
    grid_step grid_offset shown_lower shown_upper shown_status"""
# Those of Board and Workings. The other sheets stay, and so do their names.
NAMES = {1: _NAMES.split(), 2: _NAMES.split() + _NAMES_OF_2.split()}

INPUTS = """series edition as_of outcome_date forecast actual published_lower published_upper
    days_out to_date group exclude break""".split()
# The history's calculated columns, by key.
VISIBLE = {
    "check": "Check",
    "audit_lower": "Audited lower",
    "audit_upper": "Audited upper",
    "result": "Actual fell",
    "miss": "Miss",
    "alpha": "Alpha",
    "next_alpha": "Next alpha",
    "lower": "Lower",
    "upper": "Upper",
    "n": "Closed editions",
    "coverage": "Guaranteed",
    "aci_lower": "Adaptive lower",
    "aci_upper": "Adaptive upper",
    "level": "Adaptive level",
    "status": "Status",
    "auto_lower": "Auto lower",
    "auto_upper": "Auto upper",
    "auto_status": "Auto status",
}
_HIDDEN = {
    "row": "Row no.",
    "key": "Key",
    "id": "Edition's first row",
    "final": "Edition's actual",
    "closes": "Edition closes",
    "days": "Days used",
    "group_no": "Group no.",
    "excluded_at": "Excluded on row",
    "break_at": "Break on row",
    "miss_share": "Edition's miss share",
    "open_no": "Open edition no.",
    "show": "Show's name",
    "show_no": "Show no.",
    "closing": "New closing date",
    "place": "Checkpoint code",
    "scale": "Error's divisor",
    "least": "Floor used",
    "error": "Error",
    "size": "Error or 0",
    "after": "Speaks down to",
    "k": "Rank",
    "q": "Error at that rank",
    "aci_k": "Adaptive rank",
    "aci_q": "Adaptive error",
    "fed": "Adaptive miss",
}
_HIDDEN_OF_2 = {
    "lean": "Place in the audited band",
    "judged_date": "New date in the audit",
    "dates": "Their closing dates",
    "record_closed": "Such bands closed",
    "record_held": "Such bands held",
    "record_dates": "Dates of such bands",
    "ours": "Our forecast or hindcast",
    "widening": "Band's widening",
    "rough": "Our forecast is rough",
    "scored": "Forecast scored",
    "allowed": "Error allowed",
    "aci_allowed": "Adaptive error allowed",
}
HIDDEN = {1: _HIDDEN, 2: _HIDDEN | _HIDDEN_OF_2}
# These held values in any workbook.
VALUES = ("auto_lower", "auto_upper", "auto_status", "ours", "widening", "rough")
# Over 2,000 rows so did all the others, but for these.
ALWAYS_LIVE = ("audit_lower", "audit_upper", "result", "miss", "alpha", "next_alpha")
# The text that stood among a column's values.
WORDS = ("unbounded", "empty", "sort by date", "out of date order")
STATUS = re.compile(r"(no band|unbounded|empty): |.*\bband\b.* from [\d,]+ ")

_SAMPLE_SHOW = re.compile(r'(?<=COUNTIF\(h_series,)"[^"]*"')
# Cells move, programs respell numbers and add brackets, and a user may rename a sheet.
_INCIDENTAL = re.compile(
    r"'[^']*'!|#?\w+!|\$?\b[A-Z]{1,3}\$?\d+|\d*\.?\d+(E[+-]?\d+)?|_xlfn\.|[\s()]"
)


def _of_formula(text: str) -> str:
    return "=" + _INCIDENTAL.sub("", _SAMPLE_SHOW.sub("", text)).upper()


def fingerprint(sheet: Sheet, column: str, row: int) -> str:
    """Of a cell's text or formula, wherever it has been moved and whichever program saved it."""
    formula = sheet.formula(column, row)
    text = _of_formula(formula.text) if formula else str(sheet.value(column, row))
    return f"{zlib.crc32(text.encode()):08x}"


# Of every label and formula that either format wrote on these sheets, for each kind of history.
FINGERPRINTS = {
    "Board": """
        083a8e84 0d94b759 0e917e57 109329e2 109d19ff 15e97a19 170b2e76 193fe32f 1da767b6 1dbccc26
        2270c51f 2380ccd8 29874c83 298fbc6a 2d1e7c60 32eb9c29 388addb0 39989c23 43826383 49e4b9a3
        4d5de1c1 4e735a73 50960cd0 513418eb 53f0cca5 55ad39fa 59ddbe1e 5fd08262 672c2183 675c460f
        6c0a4512 763757b2 775fedb9 78cdccf3 7a2b9279 7c1e49f1 7ccb9d2a 7f8f6d2f 7f924707 83ee2606
        84c9117b 89adbfdf 8ad4ffde 8bb053d2 91f2898c 923c763f 944a7efa 98fd3667 998d2467 9b3f4c46
        a2d9c769 a43eefb9 a4c27c73 aa1ec1fa aa4dfa78 af40e5e9 af9ef098 b70afb82 b821e449 c0380e34
        c40bf8df c449644e c6888ac4 ca894e4c ce7fe003 cf5b5427 d19129ee d2516972 d3ea1a12 d811dd13
        da0f2622 da553473 dc4524e9 df33bedb df5f9409 e131cfca e51c0876 eacde2b4 eaf51ee2 ec5edf92
        f1d220e7 fc295425 fcabafa2 feb3d40e feb661b4
    """.split(),
    "Workings": """
        00a92adf 017d4241 035ecc4c 039a43b9 03e6c179 04766bb5 054bf0db 0563076d 08e07069 08ee1210
        0b71ed48 0c7c50da 0dd7be0c 0defbc04 0e4f695a 0ec2b58a 0f3f9e12 109e3af3 121b83c7 130d33e8
        19a437a1 1a8a56af 1b699a18 1f4d4868 209c2805 221aae92 227d9a24 23993997 249de25f 24c42644
        253f0c30 2a9c7844 2cc87080 2d6ec568 308fad57 32993751 330181bd 3464d4eb 34a35103 38c54e02
        3a10012d 3aae7c1a 3da0c7f1 3f1a0ba5 40baf711 41c32aca 466af506 49744e18 4bc9a5c8 4d7026b5
        5028e38e 50ffb142 556c4c77 56170bd6 57d4edd0 5b2be317 5bd85b10 5c74eb53 605a3669 6282e779
        67bd31bd 6a6c266e 6a8c03b8 6aa7a1e2 6af5ab49 6c8ebfe1 6dc044c5 75ae98f6 7bff7323 7d1b8803
        7ffffc37 801c7c37 810fd75f 82ccae99 84d37815 8938ca73 8a06dcda 8a2c763a 8b175ef2 8dcb8eda
        8ff3a55a 9104d077 9158c201 927a9d46 9499dd6c 95e85d4c 95fd3054 97cb31c3 98caf108 9fbfabef
        a0f0d492 a1148dd2 a4ac21ae a4c27c73 a787014d a885732d a891181f a941ea2f acae4c23 adfade40
        af0405e2 b04947f8 b07e536d b19bb5bc b3cccfea b621923c b6396aff bc08eda4 bc7db03b bceee218
        be20e283 bfca2099 c06cd1b1 c43b8868 c4f39d56 c88193ea ca40e33c cb49a32d cf0a2c73 cf5b5427
        d0e0396a d2b75230 d3aa9b50 d3ea1a12 d4d99660 d589675e d59280d1 d89c4934 d9d604ac dc17b42d
        dc1c844b dd499677 de1fd996 e181a48f e4fe771b e89ab0fa e8ed0dd5 ed0e2a65 edf30702 ef2b5f90
        f1990be2 f1d51e67 f692527e fb937006 febbb532 ff7a0f50
    """.split(),
    "Summary": """
        04aae553 06d5d9c4 07253cf5 09101354 147fb8e8 21cb1d3b 25774c84 2e892369 30dcb40d 3238edb2
        361eec1e 3a6244e7 3c4f9312 3f2e7cec 41c32aca 54966a56 56946069 59f459e8 5abcded7 62ae70ca
        679ffb1f 689dcb32 692f3196 7b8db2f1 7f0678fe 873ac40e 88450d20 8f95e594 8fcccb30 97887574
        97b03e51 99722a6b 998d2467 9d796fde a6df6f33 ace9793f aefb1f95 b52faecc bae58400 c602cbd6
        c7c70021 ca382d72 d99c5062 e71aaf40 e8b0b917 ea34fab7 f7e4b7c9
    """.split(),
    "Settings": """
        1c33c293 20e98935 23e30823 24d28ca6 357ec92e 45cb524e 4af95c42 4ed25b66 50c98104 53004b09
        532fd106 53ac6937 656ca344 68dcaa8e 69e0c5b6 72ae89fa 74aee5ac 78274fed 7f84f92a 80e01fc9
        9dc5a333 a86fe474 c56a2016 c9a563d8 d548d9d9 d98869aa da28a798 dad49764 dcb67730 e28d7015
        e6e16395 e8a159c2
    """.split(),
    "Coverage": """
        559567df cb400e1a e2ed6060
    """.split(),
    "Pacing history": """
        0090f328 01834d99 0f22d9fd 1605ea58 16d3ee01 18addfc6 18af5284 1a2b42ec 1e84bd19 239d9c9b
        24462c70 24bf25d2 310ecfe8 31f5172e 36adb959 37c0d876 3d3cbcfd 3f72736d 471aeacb 4a45c4ca
        4b222169 502ffda9 51e9f79e 5374a9a6 56306305 64f6abc7 67f7df34 688fbb2b 6fbdd082 707c55f6
        732bc194 78eab360 7a3b2881 7f93ecdc 83acd20a 8a81913d 8beca88c 8fd664d4 96bd018e 97cbae95
        99ef537e a08b9dc3 ab530854 ae33f703 bd3a6ee2 be236986 bffe82c6 c20b88c1 c4146790 c45d5201
        cb63ea46 d1e2978e d5f127d6 d6461b33 dce625ed de03666c e16a2e6f e62da246 f30ace26 f4472fef
        f69a11a6 fc145929
    """.split(),
}
