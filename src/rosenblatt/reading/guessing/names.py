"""Column names that tell what a column is for."""

import re

from rosenblatt.reading.cells import fold

# The first can mean nothing but the label. The second usually mean it, and may name a feature.
SURE_LABELS = frozenset(["label", "labels", "target", "classlabel", "y", "标签", "标记", "类标"])
LIKELY_LABELS = frozenset(
    ["class", "outcome", "result", "diagnosis", "species", "类别", "分类", "结果", "好瓜"]
) | {"survived", "attrition", "churn", "exited", "isfraud"}

_TOTALS = re.compile(r"(grand|sub)?totals?|sum|average|avg|mean|[合总小]计|总和|平均[值数]?|均值")
_REMARKS = re.compile(r"notes|comments|remarks?|备注|说明|注释")
_SURE_IDENTIFIER = re.compile(
    r"id|rowid|rownames?|rownumber|unnamed: ?0(\.\d)*|#|№|编号|序号|行号|学号"
)
_LIKELY_IDENTIFIER = re.compile(
    r"index|idx|i|row|no|nr|sn|uu?id|name|day|sample|example|instance|姓名|名称|样本"
    r"|(sample|serial|case|record|s|sl|sr|samplecode)(no|number)"
    r"|(user|cust(omer)?|emp(loyee)?|patient|student|subject|passenger|sample)(id|no|number)"
    r"|.*(编号|序号|[学工账单]号)"
)
_ENDS_IN_ID = re.compile(
    r".*([\s_.-](id|Id|ID)|[a-z](Id|ID)|[^\x00-\x7f](id|ID))|(id|Id|ID)[\s_.].*"
)


def is_label_name(name: str) -> bool:
    return fold(name) in SURE_LABELS | LIKELY_LABELS


def is_totals_name(name: str) -> bool:
    return bool(_TOTALS.fullmatch(fold(name)))


def is_remarks_name(name: str) -> bool:
    return bool(_REMARKS.fullmatch(fold(name)))


def is_coordinate_name(name: str) -> bool:
    """A capital X alone is what R calls the row names of a file that it has read."""
    return bool(re.fullmatch(r"x|[xX]_?\d+", name))


def is_sure_identifier(name: str) -> bool:
    return bool(_SURE_IDENTIFIER.fullmatch(fold(name))) or name.startswith("__index_level_")


def is_likely_identifier(name: str) -> bool:
    """Whether a column of this name is an identifier, provided that its values do not repeat."""
    return bool(_LIKELY_IDENTIFIER.fullmatch(fold(name)) or _ENDS_IN_ID.fullmatch(name))
