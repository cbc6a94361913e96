from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        import workspace.saving.submissions  # noqa: F401 (Django finds only the models in models.py)
