"""A base that takes velocity commands, and its ROS 2 topics."""
