"""The simulated tasks as Gymnasium environments. Importing this registers them."""

import gymnasium

gymnasium.register("surefoot/Navigate-v0", "surefoot.environments.navigate:NavigateEnv")
gymnasium.register("surefoot/Climb-v0", "surefoot.environments.climb:ClimbEnv")
