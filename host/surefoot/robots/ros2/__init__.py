"""The driver for any ROS 2 base that takes `cmd_vel` and publishes odometry."""
