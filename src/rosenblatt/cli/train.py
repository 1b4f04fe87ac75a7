"""rosenblatt train FILE"""

import argparse
from dataclasses import replace

import numpy as np

from rosenblatt.cli.console import check_output, print_json, remark
from rosenblatt.cli.evaluate import evaluate, read_labelled
from rosenblatt.cli.progress import pass_bar
from rosenblatt.cli.reading import read_file
from rosenblatt.cli.train_options import add_arguments as add_arguments
from rosenblatt.cli.train_options import chosen_algorithm, given_settings
from rosenblatt.cli.train_report import Result, as_json, as_text
from rosenblatt.data.scaling import Scaling
from rosenblatt.data.split import stratified_split
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.file import write_model
from rosenblatt.model.fitting import fit, new_model


def run(args: argparse.Namespace) -> None:
    args.file = args.files[0]
    algorithm = chosen_algorithm(args)
    check_output(args.output, args.file, args.test)
    check_output(args.plot, args.file, args.test, args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot)

    if args.workers or args.scheduler:
        from rosenblatt.cli.train_cluster import train_on_cluster

        result = train_on_cluster(args)
        if args.output:
            write_model(result.model, args.output)
        print_json(as_json(result)) if args.json else print(as_text(result, args))
        return
    dataset = read_file(args.file, args)
    X, codes, classes = dataset.X, dataset.codes, dataset.classes
    assert codes is not None
    rows = held_out = None
    if args.split:
        rows, held_out = stratified_split(codes, args.split, args.seed)
        X, codes = X[rows], codes[rows]
    scaling = Scaling.learn(X, standardise=not args.no_scale)
    options = given_settings(args)
    model = new_model(dataset.schema, scaling, algorithm, options, args.seed, args.init, len(codes))
    # Read before training, so that a fault in it costs no work.
    test_set = read_labelled(args.test, args, model) if args.test else None

    with pass_bar(model.learner.settings.max_iter) as callbacks:
        fit(model, X, codes, **callbacks)
    if rows is not None and (finding := model.outcome.finding):
        model.outcome.finding = replace(finding, rows=tuple(rows[list(finding.rows)].tolist()))
    if args.output:
        write_model(model, args.output)
        remark(f"Saved the model to {args.output}")

    tested = evaluate(model, test_set) if test_set else None
    if held_out is not None and dataset.codes is not None:
        predicted = model.predict_codes(dataset.X[held_out])
        tested = Evaluation.of(classes, dataset.codes[held_out], predicted)
    trained = Evaluation.of(classes, codes, model.predict_codes(X))
    n_filled = int(np.isnan(dataset.X).sum()) if isinstance(X, np.ndarray) else 0
    result = Result(model, dataset.X.shape[0], n_filled, trained, tested)
    if args.json:
        print_json(as_json(result))
    else:
        print(as_text(result, args))
    if args.plot:
        from rosenblatt.views.training_plot import plot_training

        shown = tested or trained
        plot_training(
            args.plot, X, codes, model.schema.names, shown.classes, model.predict_codes,
            model.outcome.history, shown.confusion,
        )  # fmt: skip
        remark(f"Saved the picture to {args.plot}")
