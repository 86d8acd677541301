file(GLOB fixture_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/fixtures
     ${PROJECT_SOURCE_DIR}/fixtures/*.cu ${PROJECT_SOURCE_DIR}/fixtures/*.h)
embed_files(fixtureFiles ${PROJECT_SOURCE_DIR}/fixtures ${fixture_files})
