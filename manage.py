#!/usr/bin/env python3
from trustsurvey.cli import main

if __name__ == "__main__":
    main()
