"""Column names that tell what a column is for."""

import re

from rosenblatt.data.cells import fold

# The first can mean nothing but the label. The second usually mean it, and may name a feature.
SURE_LABELS = frozenset(["label", "labels", "target", "classlabel", "y", "标签", "标记", "类标"])
LIKELY_LABELS = frozenset(
    ["class", "outcome", "diagnosis", "species", "survived", "类别", "分类", "好瓜"]
)

_SURE_IDENTIFIER = re.compile(r"id|rowid|rownames?|rownumber|unnamed: ?0|#|№|编号|序号|行号|学号")
_LIKELY_IDENTIFIER = re.compile(
    r"index|idx|row|no|nr|sn|uu?id|name|day|sample|example|instance|姓名|名称|样本"
    r"|(sample|serial|case|record|s|sl|sr|samplecode)(no|number)"
    r"|(user|customer|patient|student|subject|passenger|sample)id|.*(编号|序号|[学工账单]号)"
)
_ENDS_IN_ID = re.compile(
    r".*([\s_.-](id|Id|ID)|[a-z](Id|ID)|[^\x00-\x7f](id|ID))|(id|Id|ID)[\s_.].*"
)


def is_label_name(name: str) -> bool:
    return fold(name) in SURE_LABELS | LIKELY_LABELS


def is_totals_name(name: str) -> bool:
    return fold(name) in ("total", "totals", "grandtotal", "sum", "合计", "总计")


def is_sure_identifier(name: str) -> bool:
    return bool(_SURE_IDENTIFIER.fullmatch(fold(name))) or name.startswith("__index_level_")


def is_likely_identifier(name: str) -> bool:
    """Whether a column of this name is an identifier, provided that its values do not repeat."""
    return bool(_LIKELY_IDENTIFIER.fullmatch(fold(name)) or _ENDS_IN_ID.fullmatch(name))
