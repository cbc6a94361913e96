"""A text box that logs how its text came about. Tasks in which people write build on `task.EditorTask`."""
