"""A model's page says whether it is live, moves an alias, and shows a promotion's decision."""

from conftest import blobs


def test_a_model_is_made_live_and_rolled_back(pool, browser):
    first = pool.train(pool.upload(blobs(200)), holdout=0.2, promote={"alias": "shop"})
    second = pool.train(first["spec"]["dataset"], holdout=0.2, promote={"alias": "shop"}, gamma=1e4)
    browser.sign_in(pool)
    browser.run("window.confirm = () => true")

    browser.visit(f"models/{second['model']}")
    browser.see("This model is not live", "Not promoted to shop", "Live model then")
    browser.press("Point an alias here")
    browser.fill("Alias", "shop")
    browser.press("Make it live")
    browser.see("Live as shop")
    assert pool.get("/v1/aliases/shop")["model"] == second["model"]

    browser.press("Roll back")
    browser.see("Was live as shop")
    assert pool.get("/v1/aliases/shop")["model"] == first["model"]
    browser.visit(f"models/{first['model']}")
    browser.press("History of shop")
    browser.see("This model is live", "Promoted to shop", "Rolled back")
    browser.emulate("dark", 360)
    assert not browser.accessibility_faults()
