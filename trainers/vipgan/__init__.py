"""VIP-GAN (Han et al., AAAI 2019): a memory per shape, learned by predicting views from their neighbours."""
