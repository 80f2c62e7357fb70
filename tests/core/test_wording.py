import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.wording import could_be_same, is_part_of, is_same_wording, near_wordings

HEADLINE = "hospitalwardopensinnewdelhi"
letters = st.lists(st.sampled_from(["a", "b", "c", "d?", "e?", "1", "क", "ि"]), max_size=30).map("".join)


@pytest.mark.parametrize(
    "other", ["hospitalwardopensinnewdelhi", "hospi?ta1?wardopensinnewdelhi", "hospitalwardopensinnewdelhii?"]
)
def test_doubtful_letters_may_differ(other):
    assert is_same_wording(HEADLINE, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (HEADLINE, "hospitalwardclosesinnewdelhi"),
        (HEADLINE, "hospitalwaropensinnewdelhi"),
        ("5dead" + HEADLINE * 4, "6dead" + HEADLINE * 4),
        ("dealworth$5billion", "dealworth£5billion"),
        ("a?b?c?d?", "w?x?y?z?"),
        ("", "a"),
    ],
)
def test_clear_letters_digits_and_currencies_may_not(one, other):
    assert not is_same_wording(one, other)


@given(letters, letters, letters)
def test_near_wordings_leave_out_none_that_is_the_same(shared, one, other):
    others = ["x" * 100, shared + other]
    near = near_wordings(shared + one, others)
    assert near == [1] if is_same_wording(shared + one, others[1]) else 0 not in near


def test_a_part_may_have_a_misread_letter_at_each_cut():
    assert is_part_of("xitalwardopensinnev", HEADLINE)
    assert is_part_of("hospitalwa?a?rdopens", HEADLINE)
    assert not is_part_of("hospitalwardcloses", HEADLINE)
    assert not is_part_of("", HEADLINE)


def test_only_a_partial_wording_may_lack_its_ends():
    assert could_be_same("hospitalward", True, HEADLINE, False)
    assert not could_be_same("hospitalward", False, HEADLINE, True)
    assert could_be_same("hospitalwardopensin", True, "wardopensinnewdelhi", True)
    assert not could_be_same("hospitalwardopensin", True, "schoolopensinnewyork", True)


@given(letters, letters, letters)
def test_a_wording_is_itself_and_a_part_of_any_longer_one(before, own, after):
    assert is_same_wording(own, own)
    assert is_part_of(own, before + own + after) == bool(own)


@given(letters, st.booleans(), letters, st.booleans())
def test_sameness_does_not_depend_on_order(one, is_one_partial, other, is_other_partial):
    forwards = could_be_same(one, is_one_partial, other, is_other_partial)
    assert forwards == could_be_same(other, is_other_partial, one, is_one_partial)
