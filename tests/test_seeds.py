from ssl_exp.seeds import stage_seed


def test_stage_seeds_are_those_that_stored_runs_were_split_with():
    found = [stage_seed(0, "split"), stage_seed(7, "hide"), stage_seed(3, "query", 2)]
    assert found == [4092504817, 2884009326, 720006709]
