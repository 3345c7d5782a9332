import hashlib
import shutil
from dataclasses import replace

from metalcore_model.features.discogs import LABELS_FILE, NETWORK_FILE
from metalcore_model.model import model_file
from tests import discogs_stand_in as stand_in

NO_PROXY = {"no_proxy": "127.0.0.1"}


def run(beet, *words, **options):
    """What the command printed, on one line."""
    result = beet("metalgenre", *words, **options)
    assert bool(result.returncode) == (options.get("check") is False)
    return " ".join((result.stdout + result.stderr).split())


def test_a_model_is_added_used_exported_and_removed(beet, tmp_path):
    shipped = model_file.load_shipped()
    card = replace(shipped.card, description="[red]\x1b[2J a gift")
    model_file.save(replace(shipped, name="Gift", card=card), tmp_path / "in.mgmodel")
    assert "Saved as gift" in run(beet, "models", "add", tmp_path / "in.mgmodel")
    run(beet, "models", "use", "gift")
    assert "* gift" in run(beet, "models")
    assert "[red]\\x1b[2J a gift" in run(beet, "models", "show")
    run(beet, "models", "export", "gift", tmp_path)
    assert model_file.load(tmp_path / "gift.mgmodel").card == card
    assert "exists" in run(beet, "models", "export", "gift", tmp_path, check=False)
    assert "shipped is now the active" in run(beet, "models", "remove", "gift")
    assert "there are: shipped" in run(beet, "models", "use", "gift", check=False)


def test_unusable_models_are_refused_and_do_not_hide_the_others(beet, tmp_path):
    file = tmp_path / "new.mgmodel"
    new = replace(model_file.load_shipped(), name="new", feature_keys=("embedding-99",))
    model_file.save(new, file)
    assert "upgrade" in run(beet, "models", "add", file, check=False)
    file.write_bytes(file.read_bytes()[:500])
    assert "damaged" in run(beet, "models", "add", file, check=False)
    shutil.copytree(
        tmp_path, beet.folder / "metalgenre" / "models", ignore=lambda *_: ["beets"]
    )
    said = run(beet, "models", "list")
    assert "* shipped" in said and "new unusable" in said
    (beet.folder / "metalgenre" / "models" / "active").write_text("lost")
    said = run(beet, "models")
    assert "* lost unusable" in said and "no model is named 'lost'" in said


def test_an_added_model_forgets_the_library_of_its_maker(beet, tmp_path):
    shipped = model_file.load_shipped()
    gift = replace(shipped, name="gift", card=replace(shipped.card, library="theirs"))
    model_file.save(gift, tmp_path / "in.mgmodel")
    run(beet, "models", "add", tmp_path / "in.mgmodel")
    stored = model_file.load(beet.folder / "metalgenre" / "models" / "gift.mgmodel")
    assert stored.card.library is None


def publish(beet, contents):
    """Make a stand-in count as the published network, by means of a small plugin."""
    digest = hashlib.sha256(contents[NETWORK_FILE]).hexdigest()
    (beet.folder / "publish.py").write_text(
        "from beets.plugins import BeetsPlugin\n"
        "from metalcore_model.features import discogs\n"
        f"discogs.PUBLISHED_SHA256 = {digest!r}\n"
        "class Publish(BeetsPlugin): pass\n"
    )
    plugins = ["metalgenre", "publish"]
    beet.configure(beets={"plugins": plugins, "pluginpath": [str(beet.folder)]})


def test_discogs_is_downloaded_only_after_a_yes_and_only_as_published(beet):
    contents = stand_in.files({})
    with stand_in.serving(contents) as (address, requested):
        words = "models", "add", "discogs", "--from", address
        said = run(beet, *words, input="n\n", env=NO_PROXY, check=False)
        assert all(terms in said for terms in ("NON-COMMERCIAL", "NC-SA", "NC-ND"))
        assert "--yes" in run(beet, *words, input="", env=NO_PROXY, check=False)
        assert not requested
        said = run(beet, *words, input="y\n", env=NO_PROXY, check=False)
        assert "not the published file" in said
        assert not (beet.folder / "metalgenre" / "models").exists()
        assert requested[0] == f"/models/{LABELS_FILE}"
        publish(beet, contents)
        assert "That is the published file" in run(beet, *words, "-y", env=NO_PROXY)
    assert "uncalibrated" in run(beet, "models", "show", "discogs")
    run(beet, "models", "remove", "discogs")
    assert not list((beet.folder / "metalgenre" / "models" / "encoders").iterdir())


def test_another_network_can_come_from_a_folder_unless_a_model_needs_this_one(
    beet, tmp_path
):
    def add(activations, **options):
        folder = stand_in.write(tmp_path / "files", stand_in.files(activations))
        return run(beet, "models", "add", "discogs", "--from", folder, **options)

    assert "not the published file" in add({})
    untrained = beet.folder / "metalgenre" / "models" / "discogs.mgmodel"
    run(beet, "models", "add", untrained, "--name", "mine")
    assert "trained on that one: mine" in add({"Rock---Thrash": 0.9}, check=False)
    assert "unusable" not in run(beet, "models")
