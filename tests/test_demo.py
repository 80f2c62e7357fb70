def test_the_demo_searches_and_ends_with_a_live_alert(cli):
    searches, _, live = cli("demo").stdout.partition("$ newsspot watch")
    assert all(word in searches for word in ("reykjavik hosts", "मुंबई", "选举", "الانتخابات"))
    assert "  elections  " in live or "  weather  " in live
