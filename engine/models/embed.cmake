embed_files(modelFiles ${CMAKE_CURRENT_LIST_DIR}/data cuda.models device.models libraries.models standard.models torch.models)
