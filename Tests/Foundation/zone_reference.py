"""Prints seeded samples of time zones, computed by Python's zoneinfo, for TimeZoneTests.cpp.

Each line is: zone name, Unix time, UTC offset in seconds, local time, and the Unix time of the first
occurrence of that local time. The samples include both sides of transitions, and years after the last
transition that a zone file lists. The argument is a step through the sorted zones, where 1 selects all.
"""

import random
import sys
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

YEAR_SECONDS = 31_556_952
YEAR_RANGES = [(1850, 1970), (1970, 2022), (2022, 2027), (2027, 2038), (2038, 2100), (2100, 9990)]


def find_transition(zone, start, end):
    """Returns a time in (start, end] at which the offset changes, or end if both have the same offset."""
    start_offset = datetime.fromtimestamp(start, zone).utcoffset()
    if datetime.fromtimestamp(end, zone).utcoffset() == start_offset:
        return end
    while end - start > 1:
        middle = (start + end) // 2
        if datetime.fromtimestamp(middle, zone).utcoffset() == start_offset:
            start = middle
        else:
            end = middle
    return end


def main():
    generator = random.Random(1)
    for name in sorted(available_timezones() - {"localtime"})[:: int(sys.argv[1])]:
        zone = ZoneInfo(name)
        for first_year, last_year in YEAR_RANGES:
            start = generator.randrange((first_year - 1970) * YEAR_SECONDS, (last_year - 1970) * YEAR_SECONDS)
            transition = find_transition(zone, start, start + YEAR_SECONDS // 2)
            for time in (start, transition - 1, transition):
                local = datetime.fromtimestamp(time, zone)
                print(name, time, int(local.utcoffset().total_seconds()), local.isoformat()[:19],
                      int(local.replace(fold=0).timestamp()))


if __name__ == "__main__":
    main()
