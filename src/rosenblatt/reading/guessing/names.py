"""Column names that tell what a column is for."""

import re
from collections.abc import Callable

from rosenblatt.reading.cells import fold


def _folded(pattern: str) -> Callable[[str], bool]:
    return lambda name: bool(re.fullmatch(pattern, fold(name)))


# A sure name can mean nothing but the label. The others usually mean it, and may name a feature.
_SURE_LABEL = r"labels?|target|classlabel|y|标签|标记|类标"
is_sure_label = _folded(_SURE_LABEL)
is_label_name = _folded(
    _SURE_LABEL + r"|class|outcome|result|diagnosis|species|survived|attrition|churn|exited"
    r"|isfraud|(is)?click|类别|分类|结果|好瓜"
)
# These names suggest the label only in the last column.
is_last_label_name = _folded(r"(class|target).*|.*(label|类别)|type|category|类型|种类|品种")
# These are often features too, so they only decide which of several equal rivals is suggested.
is_outcome_name = _folded(r"default.*|fraud.*|status|spam|approved|passed|违约")
# Sex is the commonest feature with two values. This matches its names and its values.
is_about_sex = _folded(r"sex|gender|(fe)?male|m|f|性别|男|女")
is_totals_name = _folded(
    r"(grand|sub)?totals?|sum|average|avg|mean|[合总小]计|总和|平均[值数]?|均值"
)
TEXT_NAMES = frozenset(
    ["text", "message", "review", "sentence", "content", "comment", "tweet", "文本", "评论", "内容"]
)
is_remarks_name = _folded(r"notes|comments|remarks?|备注|说明|注释")
is_sure_identifier = _folded(
    r"id|rowid|rownames?|rownumber|unnamed: ?0(\.\d)*|#|№|编号|序号|行号|学号"
)
_is_likely_identifier = _folded(
    r"index|idx|i|rid|row|no|nr|sn|uu?id|name|day|sample|example|instance|姓名|名称|样本"
    r"|(sample|serial|case|record|s|sl|sr|samplecode)(no|number)"
    r"|(user|cust(omer)?|emp(loyee)?|patient|student|subject|passenger|sample)(id|no|number)"
    r"|.*(编号|序号|[学工账单]号)"
)
_ENDS_IN_ID = r".*([\s_.-](id|Id|ID)|[a-z](Id|ID)|[^\x00-\x7f](id|ID))|(id|Id|ID)[\s_.].*"


def is_coordinate_name(name: str) -> bool:
    """A capital X alone is what R calls the row names of a file that it has read."""
    return bool(re.fullmatch(r"x|[xX]_?\d+", name))


def ends_series(first: str, previous: str, last: str) -> bool:
    """Return whether the last name ends a numbered series, such as F21, F22, without the first."""
    stems = [name.rstrip("0123456789") for name in (first, previous, last)]
    return stems[0] != stems[1] == stems[2] != last


def is_likely_identifier(name: str) -> bool:
    """Whether a column of this name is an identifier, provided that its values do not repeat."""
    return _is_likely_identifier(name) or bool(re.fullmatch(_ENDS_IN_ID, name))
