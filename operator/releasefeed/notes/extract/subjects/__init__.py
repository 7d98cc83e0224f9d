"""What an entry is about, and what it does to that: a finding's `subjects` and `reading`.

reading        an entry's effect, and the words that it is compared by
names          the names in an entry, typed where its wording types them
completeness   whether it says no more than its effect on them
reverts        the entries that take others back
"""
