#!/bin/sh
# Café
curl https://leaves.test/today
