"""No save undoes another: what every admin form gets from `guard.guarded`, whoever wrote it."""
