"""Seeded formulas of the kinds that people write, over tidy and untidy cells."""

import random
import re

ROWS = 12
LABELS = ["North", "south", "East", "north", "West 2", "a*b", "Süd"]
UNTIDY = [3, "7", "1,234", True, None, "90%", 0.1, " x ", -2.5, "#N/A", False, 0, "12,000", "1e2"]

# Each word in braces is replaced by one of its own choices. The first of each is the plainest.
GRAMMAR = {
    "number": """{cell}; {constant}; {cell}; {number}+{number}; {number}-{number};
        {number}*{number}; {number}/{number}; ({number}+{constant})*{cell}; -{cell}; {cell}%;
        ({number})^{small}; -{cell}^2; {total}({range}); {total}({range},{number});
        {spread}({range}); {one}({number}); {rounding}({number},{small}); MOD({number},{number});
        POWER({number},{small}); LOG({number}); LOG({number},{number});
        {multiple}({number},{constant}); IF({test},{number},{number}); IF({test},{number});
        IFERROR({number},{constant}); _xlfn.IFNA({number},0); CHOOSE({small},{number},{number});
        _xlfn.IFS({test},{number},{test},{number}); _xlfn.SWITCH({any},{any},{number},{number});
        {kth}({range},{small}); {percentile}({range},{share}); QUARTILE({range},{small});
        RANK({cell},{range}); RANK({cell},{range},1); COUNTIF({range},{criterion});
        COUNTIFS({column},{criterion},{column},{criterion}); SUMIF({range},{criterion});
        {total_if}({column},{criterion},{column}); {total_ifs}({column},{column},{criterion});
        COUNTBLANK({column}); SUMPRODUCT({array}); SUMPRODUCT({column},{column});
        {paired}({column},{column}); FORECAST({number},{column},{column});
        INDEX({range},{small}); INDEX({table},{small},{small}); SUM(INDEX({table},0,{small}));
        SUM(Data!A2:INDEX(Data!A:A,{small})); SUM(OFFSET(Data!$A$2,{small},0,{small},1));
        MATCH({any},{range},0); MATCH({number},{range}); MATCH({number},{range},-1);
        INDEX(Data!B:B,MATCH(9E+99,Data!B:B)); LOOKUP({number},{range});
        LOOKUP({number},{column},{column}); VLOOKUP({any},{table},{small},FALSE);
        VLOOKUP({number},{table},{small}); HLOOKUP({any},{table},{small},0); ROWS({range});
        COLUMNS({table}); ROW(); COLUMN({cell}); LEN({text}); FIND({text},{text});
        SEARCH({text},{text}); VALUE({text}); N({any}); DATE({year},{small},{constant});
        {date_part}({date}); {months}({date},{small}); WEEKDAY({date},2); _xlfn.DAYS({date},{date});
        CRITBINOM({whole},{share},{share}); SUM(Data:More!A3); SUM(errors)*rate;
        {total}(IF({array}>{constant},{column})); {total}(IF({array}>{constant},{column})*2);
        {kth}(IF({array}>{constant},{array}),1);
        SUM({one}({{1,2,3}})); _xlfn.CEILING.MATH({number}); {any}+1;
        {range}*2; +{cell}; PI();
        {normal}({share}); _xlfn.BINOM.INV({whole},{share},{share}); SUM({kth}({range},{{1,2}}));
        _xlfn.RANK.EQ({cell},{range}); _xlfn.QUARTILE.INC({range},{small}); {total}({array});
        _xlfn.FORECAST.LINEAR({number},{column},{column}); INDEX({table},,{small});
        ROUND({number},); MATCH({any},{range},); VLOOKUP({any},{table},{small},); NA();
        {total}(IFERROR({array},{constant})); MATCH({test},{array},0); INDEX({array},{small});
        SUMPRODUCT(COUNTIF({column},{column})); SUMPRODUCT(MAX({array})); 0.1*3-0.3""",
    "test": """{cell}>{constant}; {number}{compare}{number}; {any}{compare}{any}; {cell}="";
        {text}={text}; 1.1-1=0.1; {logic}({test},{test}); {logic}({range}); NOT({test});
        {kind}({any}); EXACT({text},{text}); TRUE; TRUE(); FALSE(); {number}""",
    "text": """Data!C{row}; "north"; ""; "1,234"; "12"; "o"; Data!D{row}; {any}&{any};
        {text}&" "&{number}; {tidy}({text}); {end}({text},{small}); MID({text},{small},{small});
        SUBSTITUTE({text},{text},"x"); CONCATENATE({text},{any}); _xlfn.CONCAT({range});
        _xlfn.TEXTJOIN("-",TRUE,{range}); FIXED({number},{small}); TEXT({number},{code});
        REPT({text},{small}); IF({test},{text},{text})""",
    "array": """{column}; {column}*{column}; ABS({column}-{number}); --({column}{compare}{any});
        ({column}>{constant})*{column}; LEN({column}); --ISNUMBER({column}); ({array})/{constant};
        ROUND({column},{small}); SQRT(ABS({array})); {{1,2,3}}*{small}; ROW({column})""",
    "any": "{cell}; {number}; {text}; {test}; Data!D{row}",
    "cell": "Data!A{row}; Data!B{row}; Data!$E${row}; Data!F{row}; Data!A{row}; Data!D{row}; rate",
    "column": "Data!A2:A13; Data!B2:B13; Data!C2:C13; Data!D2:D13; Data!$E$2:$E$13; Data!F2:F13",
    "range": "{column}; {column}; Data!A:A; Data!B:B; Data!E:E; Data!A2:B13; Data!A3:F3; errors",
    "table": "Data!A2:F13; Data!C2:F13; Data!E:F; Data!A1:F13",
    "criterion": """{cell}; {any}; ">"&{number}; "<="&{constant}; ">5";
        ">"&AVERAGE({column}); "<>0"; ">12,000"; ">=90%";
        "north"; "<>north"; "n*"; "?ast"; "a~*b"; ""; "<>"; "=7"; 7; "="&{text}; ">m" """,
    "date": "Data!G{row}; Data!G{row}+{constant}; DATE({year},{small},28); {constant}; TODAY()",
    "row": ";".join(map(str, range(2, ROWS + 2))),
    "constant": "2; 0; 1; 7; 0.1; 2.5; 100; 1.005; 12000; 0.3; -3",
    "small": "1; 2; 3; 0; 4; -1; 1.5",
    "whole": "10; 35; 200",
    "share": "0.9; 0.5; 0.025; 0.1; 0; 1",
    "year": "2024; 2027; 1999; 26",
    "compare": "=; <; >; <=; >=; <>",
    "total": "SUM; AVERAGE; MIN; MAX; COUNT; COUNTA; MEDIAN; PRODUCT; SUMSQ",
    "spread": "STDEV; _xlfn.STDEV.S; _xlfn.STDEV.P; STDEVP; VAR; _xlfn.VAR.S; _xlfn.VAR.P; VARP",
    "one": "ABS; SQRT; INT; LN; LOG10; EXP; SIGN; TRUNC",
    "rounding": "ROUND; ROUNDUP; ROUNDDOWN; TRUNC",
    "multiple": "CEILING; FLOOR; MROUND; _xlfn.CEILING.MATH; _xlfn.FLOOR.MATH",
    "kth": "SMALL; LARGE",
    "percentile": "PERCENTILE; _xlfn.PERCENTILE.INC",
    "total_if": "SUMIF; AVERAGEIF",
    "total_ifs": "SUMIFS; AVERAGEIFS; _xlfn.MAXIFS; _xlfn.MINIFS",
    "paired": "SLOPE; INTERCEPT; CORREL",
    "normal": "NORMSINV; _xlfn.NORM.S.INV",
    "code": '"0.0%"; "#,##0"; "0.00"; "yyyy"',
    "logic": "AND; OR",
    "kind": "ISNUMBER; ISTEXT; ISBLANK; ISERROR; ISNA; ISERR",
    "tidy": "TRIM; LOWER; UPPER",
    "end": "LEFT; RIGHT",
    "date_part": "YEAR; MONTH; DAY; WEEKDAY",
    "months": "EDATE; EOMONTH",
}
CHOICES = {word: [c.strip() for c in choices.split(";")] for word, choices in GRAMMAR.items()}
NESTING = ("number", "test", "text", "array", "any")


def formula(chance, word="any", depth=4):
    choices = CHOICES[word]
    pattern = chance.choice(choices[:1] if depth <= 0 and word in NESTING else choices)

    def expanded(found):
        return formula(chance, found[1], depth - chance.randint(1, 3))

    return re.sub(r"{([a-z_]+)}", expanded, pattern).replace("{{", "{").replace("}}", "}")


def add_data(book, seed):
    """Fill an XlsxWriter workbook with the cells and names that the formulas read."""
    chance, sheet = random.Random(seed), book.add_worksheet("Data")
    rows = range(ROWS)
    columns = {
        "Count": [chance.randint(1, 40) for _ in rows],
        "Gappy": [chance.choice([None, round(chance.gauss(50, 60), 2), 12_020]) for _ in rows],
        "Label": [chance.choice(LABELS) for _ in rows],
        "Untidy": chance.sample(UNTIDY, ROWS),
        "Sorted": sorted(chance.randint(0, 15) for _ in rows),
        "Share": [chance.randint(0, 20) * 5 / 100 for _ in rows],
        "Date": [chance.randint(45_000, 47_000) for _ in rows],
    }
    for number, (title, values) in enumerate(columns.items()):
        sheet.write_column(0, number, [title, *values])
        if "#N/A" in values:
            sheet.write_formula(values.index("#N/A") + 1, number, "=NA()", value="#N/A")
    book.add_worksheet("More").write_column("A1", [5, 6, 7])
    book.define_name("errors", "=Data!$F$2:$F$13")
    book.define_name("rate", "=Data!$F$3")
