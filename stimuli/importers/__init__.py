"""Reads files of stimuli, checks them, and saves them all or nothing."""
