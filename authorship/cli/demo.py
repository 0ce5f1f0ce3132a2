"""`authorship demo`"""

from collections.abc import Mapping, Sequence

from authorship.cli.train import train
from authorship.reports import demo as report
from authorship.runs import compare
from authorship.runs.arguments import CommandLine
from authorship.runs.evaluation.run import run_evaluation

# Many short queries, since the test split has few authors.
QUERIES = ["--data.side_documents", "8", "--data.max_queries", "24"]
ONE_SENTENCE = ["--data.questioned_characters", "150"]
ONE_PASSAGE = ["--data.questioned_characters", "1000"]
# Each column's task, metric and further flags.
COLUMNS = {
    "retrieval MRR, 150 characters": ("retrieval", "mrr", ONE_SENTENCE),
    "verification AUC, 150 characters": ("verification", "auc", ONE_SENTENCE),
    "verification AUC, 1,000 characters": ("verification", "auc", ONE_PASSAGE),
}


def main(argv: Sequence[str]) -> None:
    """Further arguments go to the training."""
    recipe = ["--config", "demo.yaml", *argv]
    untrained = train([*recipe, "--name", "demo-untrained", "--trainer.max_steps", "0"])
    trained = train(recipe)  # last, so that it is the newest run
    # The paper's protocol, since reading the reference authors' whole texts would take longer than the training.
    methods = {
        report.TRAINED: ["--checkpoint", str(trained), "--luar.whole_texts", "false"],
        "untrained encoder": ["--checkpoint", str(untrained), "--luar.whole_texts", "false"],
        "n-grams": ["--method", "ngram"],
        "fusion of both": ["--method", "fusion", "--checkpoint", str(trained), "--fusion.whole_texts", "false"],
    }
    columns = {title: _column(methods, *column) for title, column in COLUMNS.items()}
    print(f"\n{report.summary(columns)}\nThe trained model is in {trained}")


def _column(methods: Mapping[str, list[str]], task: str, metric: str, flags: list[str]) -> report.Column:
    shared = ["--task", task, "--name", f"demo-{task}", *QUERIES, *flags]
    folders = {
        name: run_evaluation(CommandLine.split("evaluate", [*shared, *own])).folder for name, own in methods.items()
    }
    groups = [compare.Group(name, "", {"0": compare.Run.load(folder)}) for name, folder in folders.items()]
    return report.Column(metric, groups, compare.differences(groups, [metric]))
