"""Runs every stage: hands out questions, counts answers, settles them and opens what follows.

Locks are taken in one order: the member, then sheets by id, each with its questions. Whatever follows from an
answer stays within its sheet, so holding the sheet makes it safe. Claiming and expiry never wait: they skip
locked rows.
"""
