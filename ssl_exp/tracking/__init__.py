"""The only code that knows MLflow. It imports MLflow late, and only where it is needed."""
