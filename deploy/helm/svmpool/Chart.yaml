apiVersion: v2
name: svmpool
description: Trains support vector machines on a pool of accelerators
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">= 1.25.0-0"
