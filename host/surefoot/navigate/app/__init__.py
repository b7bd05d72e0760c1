"""Navigation tasks, apart from their learner: task file, run, experiment, report, page and verb."""

from surefoot.kinds import TaskKind

KIND = TaskKind(
    "navigate",
    telling_tables=(),
    verb_names=("verbs:navigate", "verbs:go"),
    task_name="task:NavigateTask",
    run_name="run:NavigateRun",
    page_name="page:NavigatePage",
    comparison_name="comparison:NavigateRules",
    rehearsal_name="rehearsal:rehearse",
)
