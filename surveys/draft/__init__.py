"""The operations that edit a draft."""
