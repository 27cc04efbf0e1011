"""`python -m orchestrator.cli` is `shapes`."""

from orchestrator.cli.app import main

main()
