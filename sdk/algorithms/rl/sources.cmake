add_unit(algorithms/rl agent architecture arguments cartpole checkpoint environments learner linear
  pass play policy_file pong ppo rollout trainer update)
add_unit(algorithms/rl/cpu engine onednn)
target_sources(weft_sdk PRIVATE algorithms/rl/cpu/vectors.cpp) # Highway includes it several times.
