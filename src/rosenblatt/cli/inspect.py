"""rosenblatt inspect MODEL"""

import argparse

from rosenblatt.cli.console import print_json
from rosenblatt.model.model import Model
from rosenblatt.persistence import read_any_model
from rosenblatt.views import inspection


def run(args: argparse.Namespace) -> None:
    model = read_any_model(args.model)
    if not isinstance(model, Model):
        from rosenblatt.cli import tagging

        tagging.inspect(model, args)
    elif args.json:
        print_json(inspection.as_json(model))
    else:
        print(inspection.as_text(model))
