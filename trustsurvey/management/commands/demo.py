from argparse import ArgumentParser

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand
from django.utils.crypto import salted_hmac

from surveys.draft.deleting import deleted_on_failure
from surveys.models import Study
from surveys.review.candidates import Candidate
from surveys.review.publishing import PoolingChoice, Publication
from surveys.studyfile.loading import examples, load, read_study_file
from surveys.versions.completing import server_findings
from trustsurvey import server

USERNAME = "admin"
SIMULATED_PARTICIPANTS = 120
# A rule that needs every rater to agree would reject nearly any label with many more.
SIMULATED_RATERS = 5


class Command(BaseCommand):
    help = "Set up the examples with simulated responses, and serve them. Safe to repeat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_port_option(parser)

    def handle(self, port: int, **options: object) -> None:
        address = server.free_address("127.0.0.1", port)
        call_command("migrate", verbosity=0)
        # As random as the secret key, and the same on each run without being stored.
        password = salted_hmac("demo", USERNAME, algorithm="sha256").hexdigest()[:20]
        admin = User.objects.filter(username=USERNAME).first() or User.objects.create_superuser(
            USERNAME, password=password
        )
        if not admin.check_password(password):
            password = f"(the one that you set; `trustsurvey changepassword {USERNAME}` sets another)"
        # Admin lists the newest first.
        for name in sorted(examples(), key=lambda name: (name == settings.FIRST_EXAMPLE, name)):
            if not Study.objects.filter(slug=name).exists():
                self.stdout.write(f"Preparing the example {name} ...")
                add_example(name, admin)
        lines = [
            "\nTrustSurvey is running. Ctrl-C stops it.\n",
            f"  Study link:  http://{address}:{port}/s/{settings.FIRST_EXAMPLE}/",
            f"  Admin link:  http://{address}:{port}/admin/",
            f"  Username:    {USERNAME}",
            f"  Password:    {password}",
            f"  Data folder: {settings.DATA_FOLDER}\n\n",
        ]
        sizes = (server.DEFAULT_WORKERS, server.DEFAULT_LONG_JOBS)
        server.serve(address, port, *sizes, lambda: self.stdout.write("\n".join(lines)))


def add_example(name: str, owner: User) -> None:
    from surveys.review.rehearsing import simulate

    study = load(read_study_file(str(examples()[name])), name, owner=owner)
    with deleted_on_failure(study):
        candidate = Candidate(study)
        if any(server_findings(candidate.review.draft, candidate.review.design)):
            return  # It stays a draft, whose review says what it needs.
        Publication(candidate, PoolingChoice()).store(study, owner, and_open=True)
        simulate(study, SIMULATED_RATERS if study.label_rules.exists() else SIMULATED_PARTICIPANTS)
