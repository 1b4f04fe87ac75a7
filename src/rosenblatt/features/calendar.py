"""Which features a date column gives, by the span of its training rows."""

from rosenblatt.engine.rows import Array
from rosenblatt.reading.dates import DAY, Dates


def learn_dates(dates: Dates, earliest: Array, latest: Array, *, is_alone: bool) -> Dates:
    """`earliest` and `latest` each hold a time, and a time of day.

    A cycle counts only if training went through it. A model of February alone would otherwise
    take "February" for its bias, and lose that in March.
    """
    span, are_clock_times = latest[0] - earliest[0], earliest[0] >= 0 and latest[0] <= DAY
    is_used = {
        "hour": latest[1] > earliest[1] and (span >= DAY or are_clock_times),
        "weekday": span >= 6 * DAY,
        "month": span >= 334 * DAY,  # from January to December
    }
    # A trend seldom goes on past the training rows. But two dates give a duration, which does.
    limits = (float(earliest[0]), float(latest[0])) if is_alone and span >= 0 else None
    return Dates(dates.day_first, tuple(cycle for cycle in is_used if is_used[cycle]), limits)
