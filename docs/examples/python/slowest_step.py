"""Finds the slowest step of model.py's trace, and what its time went to."""

import duckdb
import tracelet

spans = tracelet.spans("model.json")
print(duckdb.sql("""
    select step, name, max("arg.tokens") as tokens, round(sum(self_us)) as self_us
    from spans group by step, name order by self_us desc limit 3
"""))
