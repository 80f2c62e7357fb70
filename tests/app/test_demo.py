from traced import Traced


def test_the_demo_searches_and_ends_with_a_live_alert(tmp_path):
    with Traced("demo", tmp_path, tmp_path) as run:
        assert run.process.wait() == 0, run.log
    assert run.tried == run.left_at_home == set()
    assert "Traceback" not in run.log
    *steps, live = run.log.casefold().split("$ newsspot ")
    answers = dict(step.partition("\n")[::2] for step in steps)

    def answer_to(start):
        return next(answer for command, answer in answers.items() if command.startswith(start))

    assert "turnout was the highest in years." in answer_to("captions")
    assert "markets close higher after elections" in answer_to("search election")
    assert "मुंबई" in answer_to("search mumbai")
    assert all(word in answer_to("search 'बारिश") for word in ("बारिश", "选举", "الانتخابات"))
    assert "reykjavik hosts climate talks" in answer_to("search '\"climate")
    assert "rescue boats" in answer_to("search rescue")
    assert "  elections  " in live or "  weather  " in live
