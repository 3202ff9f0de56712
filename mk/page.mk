# SPDX-License-Identifier: BSD-2-Clause
# The HTML format's page: its sources as one file, and that as the bytes of a C array.

PAGE := user/report/html/page
PAGE_OUT := $(O)/page
PAGE_SCRIPTS := $(filter-out %/main.js,$(sort $(wildcard $(PAGE)/*.js))) $(PAGE)/main.js
PAGE_STYLES := $(PAGE)/page.css $(filter-out %/page.css,$(sort $(wildcard $(PAGE)/*.css)))

# The modules become one, so their top-level names must differ, and only main.js may run on loading.
$(PAGE_OUT)/page.js: $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	$(Q)sed '/^import .*;$$/d; /SPDX-License/d; s/^export //' $^ > $@

$(PAGE_OUT)/page.css: $(PAGE_STYLES)
	@mkdir -p $(@D)
	$(Q)sed '/SPDX-License/d' $^ > $@

$(PAGE_OUT)/page.html: $(PAGE)/page.html $(PAGE_OUT)/page.css $(PAGE_OUT)/page.js
	$(call say,PAGE,$@)
	$(Q)sed -e '/^<style>$$/r $(word 2,$^)' -e '/^<script type="module">$$/r $(word 3,$^)' $< > $@

$(PAGE_OUT)/bytes.h: $(PAGE_OUT)/page.html
	$(Q)od -An -v -tu1 $< | sed 's/[0-9]\+/&,/g' > $@

$(O)/user/report/html/html.o tidy/user/report/html/html.c: $(PAGE_OUT)/bytes.h
