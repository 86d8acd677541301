embed_files(cudaTables ${CMAKE_CURRENT_LIST_DIR} capabilities.tsv gpus.tsv limits.tsv toolkits.tsv)
