from workspace.matching import near_miss


def test_the_same_words_in_another_order_are_the_nearest():
    assert near_miss("Trust_a", ["a_trust", "b_trust", "d_trust"]) == " Is it “a_trust”?"
