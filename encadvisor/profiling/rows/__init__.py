"""Tells a table's data from the rows around and among it: titles, headers, notes and totals.

The body is the run of rows whose cells agree in form, column by column. Files and frames share this one rule.
"""
