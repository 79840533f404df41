from frontend.templatetags.reference import with_code


def test_the_reference_names_query_parameters_and_links_types(client, lead):
    client.force_login(lead)
    page = client.get("/api/").text
    assert "<code>crop</code>" in page
    assert "<code>x,y,width,height</code>, in pixels" in page
    assert 'href="#type-Member"' in page and 'id="type-Member"' in page


def test_descriptions_stay_text():
    assert with_code("<b> or `<i>`") == "&lt;b&gt; or <code>&lt;i&gt;</code>"
