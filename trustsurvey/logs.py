import logging
import re

# A participant's link, and its token anywhere else, such as in a mistyped link or a database's complaint.
SECRETS = re.compile(r"(?<=/p/)[^/\s'\"]+|[0-9a-f]{32,}", re.IGNORECASE)


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub("[hidden]", super().format(record))
