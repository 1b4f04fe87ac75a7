"""rosenblatt train FILE…"""

import argparse
from dataclasses import fields

from rosenblatt.cli.console import print_json
from rosenblatt.cli.progress import Console
from rosenblatt.cli.reading import file_options
from rosenblatt.pipeline.fit import fit
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.pipeline.placement import cluster_client
from rosenblatt.views.repeat_report import repeat_report
from rosenblatt.views.training_report import training_report


def run(args: argparse.Namespace) -> None:
    options = TrainOptions(**{f.name: getattr(args, f.name) for f in fields(TrainOptions)})
    if options.uses_cluster:
        cluster_client().silence_logs()
    result = fit(args.files, file_options(args, weight=args.weight), options, Console())
    if args.json:
        print_json(result.model.report)
        return
    if options.repeat:
        print(repeat_report(result.model))
        return
    goes_on = options.from_ is not None
    can_fold = not (goes_on or options.stream or options.uses_cluster)
    evaluations = result.trained, result.shown[1]
    print(training_report(result.model, *evaluations, goes_on=goes_on, can_fold=can_fold))
