"""The moment that the fields of a time mean, as in parse_time_cpu_fields.cc."""

import tensorflow as tf

_BILLION = 10**9
_THURSDAY = 4  # 1 January 1970, and so the weekday if none is given.

_Fields = dict[str, tf.Tensor]


def unix_time(fields: _Fields, per_second: int, zeros: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns times, rounded down and shaped like `zeros`, and which exist and fit in int64."""
    nanoseconds = fields.get("nanosecond", zeros)
    exists: bool | tf.Tensor = True
    if "unix_seconds" in fields:
        borrow = fields["unix_negative"] * tf.sign(nanoseconds)
        seconds = fields["unix_seconds"] - borrow
        nanoseconds += borrow * (_BILLION - 2 * nanoseconds)
    else:
        days, exists = _days(fields, zeros)
        hour = fields["hour12"] % 12 + 12 * fields.get("afternoon", 0) if "hour12" in fields else 0
        second = fields.get("second", zeros)
        seconds = days * 86400 + fields.get("hour", hour) * 3600 + fields.get("minute", 0) * 60
        seconds += second - fields.get("utc_offset", 0)
        nanoseconds = tf.where(tf.equal(second, 60), zeros, nanoseconds)
    part = nanoseconds // (_BILLION // per_second)
    low, low_part = divmod(int(tf.int64.min), per_second)
    high, high_part = divmod(int(tf.int64.max), per_second)
    fits = (seconds > low) | (tf.equal(seconds, low) & (part >= low_part))
    fits &= (seconds < high) | (tf.equal(seconds, high) & (part <= high_part))
    # The lowest second alone is beyond int64, so negative times count back from the next one.
    back = tf.cast(seconds < 0, tf.int64)
    return (seconds + back) * per_second + (part - back * per_second), fits & exists


def _month_start(year: tf.Tensor, month: int | tf.Tensor) -> tf.Tensor:
    """Days from 1970 to the start of a month, which may be the 13th."""
    # In years that begin in March, the leap day comes last.
    years, months = year + (month - 3) // 12, (month - 3) % 12
    leap_days = years // 4 - years // 100 + years // 400
    return 365 * years + leap_days + (153 * months + 2) // 5 - 719468


def _first_weekday(year: tf.Tensor, weekday: int) -> tf.Tensor:
    new_year = _month_start(year, 1)
    return new_year + (weekday - _THURSDAY - new_year) % 7


def _year(fields: _Fields, name: str, default: tf.Tensor) -> tf.Tensor:
    short = fields.get(f"short_{name}")
    if name in fields or short is None:
        return fields.get(name, default)
    return 100 * fields.get("century", 19 + tf.cast(short < 69, tf.int64)) + short


def _days(fields: _Fields, zeros: tf.Tensor) -> tuple[tf.Tensor, bool | tf.Tensor]:
    default = 100 * fields["century"] if "century" in fields else zeros + 1970
    year = _year(fields, "year", _year(fields, "iso_year", default))
    weekday = fields.get("weekday", _THURSDAY)
    if "day" not in fields:
        if "day_of_year" in fields:
            days = _month_start(year, 1) + fields["day_of_year"] - 1
            return days, days < _month_start(year, 13)
        if "iso_week" in fields:
            # A week belongs to the year that holds its Thursday.
            year = _year(fields, "iso_year", year)
            thursday = _first_weekday(year, _THURSDAY) + 7 * (fields["iso_week"] - 1)
            return thursday - 3 + (weekday - 1) % 7, thursday < _month_start(year, 13)
        for first, name in enumerate(("sunday_week", "monday_week")):
            if name in fields:
                start = _first_weekday(year, first) + 7 * (fields[name] - 1)
                return start + (weekday - first) % 7, True
    month = fields.get("month", 1)
    days = _month_start(year, month) + fields.get("day", 1) - 1
    return days, days < _month_start(year, month + 1)
