"""What each learner is told, worked out from a task. Nothing here touches a device or a run."""
