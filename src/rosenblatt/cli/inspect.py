"""rosenblatt inspect MODEL"""

import argparse

from rosenblatt.cli.console import print_json
from rosenblatt.model.file import read_model
from rosenblatt.views import inspection


def run(args: argparse.Namespace) -> None:
    model = read_model(args.model)
    if args.json:
        print_json(inspection.as_json(model))
    else:
        print(inspection.as_text(model))
