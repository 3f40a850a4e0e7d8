import { type CSSVariablesResolver, createTheme } from '@mantine/core';

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: '12px', sm: '13px', md: '14px', lg: '16px', xl: '20px' },
  headings: {
    fontWeight: '600',
    sizes: { h1: { fontSize: '20px' }, h2: { fontSize: '15px' }, h3: { fontSize: '13px' } },
  },
  primaryColor: 'accent',
  primaryShade: 6,
  defaultRadius: 6,
  respectReducedMotion: true,
  colors: {
    accent: [
      '#eef0ff',
      '#dde1fd',
      '#bcc3f9',
      '#a3adf7',
      '#8c98f2',
      '#5a6be4',
      '#3b4fd8',
      '#3041bd',
      '#2837a1',
      '#212e85',
    ],
    red: ['#fef3f2', '#fee4e2', '#fecdca', '#fda29b', '#f97066', '#e5483d', '#c4281c', '#b42318', '#912018', '#7a271a'],
    dark: [
      '#e4e6eb',
      '#c2c6cf',
      '#9da3b0',
      '#7d8493',
      '#363b47',
      '#2a2e38',
      '#1e2129',
      '#16181e',
      '#111318',
      '#0c0d11',
    ],
  },
  components: {
    Button: {
      defaultProps: { size: 'compact-md', variant: 'default' },
      styles: { root: { fontSize: 13, fontWeight: 500, paddingInline: 12, height: 32 } },
    },
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Input: { styles: { input: { fontSize: 13 } } },
    Select: {
      defaultProps: {
        size: 'xs',
        allowDeselect: false,
        checkIconPosition: 'right',
        comboboxProps: { shadow: 'md', keepMounted: false },
      },
    },
    TextInput: { defaultProps: { size: 'xs' } },
    Checkbox: { defaultProps: { size: 'xs' }, styles: { label: { fontSize: 13 } } },
    Text: { defaultProps: { size: 'sm' } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: { closeButtonProps: { 'aria-label': 'Close' } },
      styles: { title: { fontWeight: 600, fontSize: 16 } },
    },
  },
});

/** Mantine's own muted and error colours fall short of WCAG AA. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#5b6372',
    '--mantine-color-placeholder': '#6b7280',
    '--mantine-color-text': '#1a1e27',
  },
  dark: { '--mantine-color-placeholder': '#8f96a4', '--mantine-color-error': '#fda29b' },
});
