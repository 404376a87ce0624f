"""Matching, and the difference between today's items and the store. Pure: it reads neither."""
