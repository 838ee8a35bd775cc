"""Calculation over a whole table, by code that a language model wrote.

The code runs in a sandbox and gives formulas, never numbers. Each formula is then worked out from
the cells and put into words here. So whatever the code does, its sentence says what was computed.
"""
