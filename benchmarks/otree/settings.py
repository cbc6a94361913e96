import os

SESSION_CONFIGS = [{"name": "trust", "app_sequence": ["trust"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"participation_fee": 0, "real_world_currency_per_point": 0}
LANGUAGE_CODE = "en"
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = SECRET_KEY = os.environ["OTREE_REST_KEY"]
